# Figures: ANYbotics' anymal_b_simple_description, with fixed links merged.
# Joint ranges are working limits of our own; the published ones are +-9.42 rad.
name: anymal_b
protocol: anymal
rate: 400
damp_kd: 5
# A fit of our own to the ANYdrive: the position error acts late, and the drive adds damping.
drive: {damping: 2.5, drag: 0.25, elasticity: 1, bandwidth: 70, damping_ratio: 0.48}
base:
  name: base
  mass: 16.29
  com: [-0.002, 0, 0.01]
  inertia: [0.22, 0.64, 0.62]
  shapes: [{at: [0, 0, 0.08], half_size: [0.27, 0.135, 0.12]}]
limbs:
  - sides: {LF: none, RF: y, LH: x, RH: xy}
    joints:
      - {name: "{side}_HAA", origin: [0.277, 0.116, 0], axis: x, range: [-0.72, 0.72],
         torque: 40, speed: 15, kp: 80, kd: 2, stance: 0, lying: 0.1,
         mass: 1.425, com: [0.0645, -0.0038, 0], inertia: [0.0024, 0.0023, 0.002]}
      - {name: "{side}_HFE", origin: [0.0635, 0.041, 0], axis: y, range: [-1.6, 2.4],
         torque: 40, speed: 15, kp: 80, kd: 2, stance: 0.4, lying: 1.4,
         mass: 1.635, com: [-0.0039, 0.0542, -0.2146], inertia: [0.012, 0.0121, 0.0025],
         shapes: [{at: [0, 0.05, 0], to: [0, 0.05, -0.22], radius: 0.035},
                  {at: [0, 0.07, -0.25], radius: 0.06, part: leg}]}
      - {name: "{side}_KFE", origin: [0, 0.109, -0.25], axis: y, range: [-2.8, 0.6],
         torque: 40, speed: 15, kp: 80, kd: 2, stance: -0.8, lying: -2.4,
         mass: 0.472, com: [0.0696, -0.0132, -0.1509], inertia: [0.0106, 0.0116, 0.0012],
         shapes: [{at: [0.1, -0.02, -0.01], to: [0.1, -0.02, -0.25], radius: 0.017, part: leg},
                  {at: [0.1, -0.02, -0.298], radius: 0.031, part: foot}]}
