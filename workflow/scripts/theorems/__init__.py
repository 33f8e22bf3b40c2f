"""Do the three theorems on sample complexity hold numerically, and how tight are they?"""
