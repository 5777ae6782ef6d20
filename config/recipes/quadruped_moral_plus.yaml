# One blind policy for bodies from the A1 to ANYmal C. Export it for each robot.
extends: anymal_moral_plus
samples: 7_000_000
bodies:
  references: [anymal_c, a1, anymal_b, a1, anymal_c]
  size: [0.92, 1.12]
  ideal_drives: 0.6
ground:
  mix: {flat: 0.6, rough: 0.1, slope: 0.05, stairs: 0.2, boxes: 0.05}
learning: {entropy: 0.003, kl: 0.03}
