# MorAL: neither the actor nor the critic sees the ground.
extends: anymal_moral_plus
method: moral
samples: 10_000_000
