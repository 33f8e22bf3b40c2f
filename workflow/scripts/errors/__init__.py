"""How far is the plug-in loss of fixed encoders from its population value?"""
