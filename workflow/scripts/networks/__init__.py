"""How close to the IB curve are the layers of trained networks?"""
