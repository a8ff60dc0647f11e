"""Works out what a spec might declare once its broken parts are fixed, so that `revoke` leaves that and no more.

A value with a problem may have been meant as anything, and an unknown key as any key that its entry lacks. All else is
taken as written. `spec/damage.py` has found the parts. `grants.py` and `objects.py` say what one entry might declare,
and `knock_on.py` adds the entries whose meaning depends on it.
"""
