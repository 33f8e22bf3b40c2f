"""Does simultaneous compression save samples on the spike words of a real neuron?"""
