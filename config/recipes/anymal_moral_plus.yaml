# MorAL+: a blind actor, whose critic sees the exact height scan.
extends: anymal_ppal
method: moral_plus
samples: 30_000_000
ground: {rise: 0.4, blocks: 0.3}
task: {swing_height: 0.24}
