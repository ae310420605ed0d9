import unittest

from parcel.quote import Parcel, quote


class WeightLimit(unittest.TestCase):
    def test_a_parcel_at_the_limit_is_priced(self):
        self.assertGreater(quote(Parcel(31.5), "local", "standard"), 0)

    def test_a_heavier_one_is_refused(self):
        with self.assertRaises(ValueError):
            quote(Parcel(31.6), "local", "standard")
