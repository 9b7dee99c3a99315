//! What a name is: its display form, its keys and the policy that makes them.
