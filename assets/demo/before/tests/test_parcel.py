import unittest

from parcel.quote import Parcel, find_rate, quote


class Rates(unittest.TestCase):
    def test_every_zone_has_standard_delivery(self):
        for zone in ["local", "national", "islands", "europe", "world"]:
            self.assertEqual(find_rate(zone, "standard")["zone"], zone)

    def test_an_unknown_service_is_refused(self):
        with self.assertRaises(LookupError):
            find_rate("national", "express")

    def test_a_weightless_parcel_is_refused(self):
        with self.assertRaises(ValueError):
            quote(Parcel(0), "local", "standard")


class Prices(unittest.TestCase):
    def test_economy_is_the_cheapest(self):
        economy = quote(Parcel(2), "europe", "economy")
        standard = quote(Parcel(2), "europe", "standard")
        self.assertLess(economy, standard)

    def test_the_fuel_surcharge_is_added(self):
        parcel = Parcel(weight_kg=3)
        price = quote(parcel, "national", "standard")
        self.assertEqual(price, 8.00)

    def test_a_bulky_parcel_pays_for_its_room(self):
        small = quote(Parcel(1), "local", "standard")
        bulky = quote(Parcel(1, volume_cm3=40_000), "local", "standard")
        self.assertGreater(bulky, small)

    def test_a_started_kilogram_counts_in_full(self):
        started = quote(Parcel(2.1), "world", "economy")
        full = quote(Parcel(3), "world", "economy")
        self.assertEqual(started, full)
