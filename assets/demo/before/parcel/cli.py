"""Prints the price of one parcel."""

import argparse

from parcel.quote import CONFIG, Parcel, quote

SERVICES = ["standard", "economy"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zone")
    parser.add_argument("weight", type=float, help="in kilograms")
    parser.add_argument("--service", choices=SERVICES, default="standard")
    args = parser.parse_args()

    price = quote(Parcel(args.weight), args.zone, args.service)
    print(f"{price:.2f} {CONFIG['currency']}")


if __name__ == "__main__":
    main()
