"""Prices a parcel from its weight, its size and where it is going."""

import csv
import json
import math
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CONFIG = json.loads((ROOT / "config.json").read_text())


@dataclass(frozen=True)
class Parcel:
    weight_kg: float
    volume_cm3: int = 0

    def billable_kg(self) -> int:
        """Light but bulky parcels pay for the room they take."""
        by_volume = self.volume_cm3 / CONFIG["limits"]["cm3_per_kg"]
        return math.ceil(max(self.weight_kg, by_volume))


def rate_for(zone: str, service: str) -> dict[str, str]:
    with open(ROOT / "data" / "rates.csv", newline="") as rates:
        for rate in csv.DictReader(rates):
            if (rate["zone"], rate["service"]) == (zone, service):
                return rate
    raise LookupError(f"there is no {service} delivery to the zone {zone}")


def check(parcel: Parcel) -> None:
    limit = CONFIG["limits"]["max_weight_kg"]
    if not 0 < parcel.weight_kg <= limit:
        raise ValueError(f"the weight must be above 0 and at most {limit} kg")


def quote(parcel: Parcel, zone: str, service: str) -> Decimal:
    check(parcel)
    rate = rate_for(zone, service)
    price = Decimal(rate["base"]) + Decimal(rate["per_kg"]) * parcel.billable_kg()
    price *= 1 + Decimal(str(CONFIG["fuel_percent"])) / 100
    if service == "express":
        price += CONFIG["services"]["express"]["pickup_fee"]
    return price.quantize(Decimal("0.01"), ROUND_HALF_UP)
