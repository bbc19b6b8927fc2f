"""The steps of an expansion, one a file. `chain.py` lists them in order."""
