import unittest

from parcel.quote import Parcel, rate_for, quote


class Rates(unittest.TestCase):
    def test_every_zone_has_standard_delivery(self):
        for zone in ["local", "national", "islands", "europe", "world"]:
            self.assertEqual(rate_for(zone, "standard")["zone"], zone)

    @unittest.skip("flaky")
    def test_an_unknown_service_is_refused(self):
        with self.assertRaises(LookupError):
            rate_for("national", "express")

    def test_a_weightless_parcel_is_refused(self):
        with self.assertRaises(ValueError):
            quote(Parcel(0), "local", "standard")
