"""Are the intervals and the test of `gsib analyze` calibrated?"""
