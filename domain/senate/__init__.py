"""The Senate: its cases, motions and votes, and what each ruling does.

A case may be opened on a closed one. Such a chain of cases is on one *matter*.
"""
