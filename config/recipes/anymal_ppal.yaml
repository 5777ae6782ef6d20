# PPAL: the actor sees a noisy height scan. Unset keys keep the defaults in policy_training/recipe.py.
method: ppal
samples: 60_000_000
bodies:
  references: [anymal_c, anymal_c, anymal_c, anymal_b]
