# Figures: ANYbotics' anymal_d_simple_description, with fixed links and the inspection payload merged.
# HFE and KFE have working limits of our own; the published ones are +-9.42 rad.
name: anymal_d
protocol: anymal
rate: 400
damp_kd: 6
# A fit of our own to the ANYdrive: the position error acts late, and the drive adds damping.
drive: {damping: 2.5, drag: 0.25, elasticity: 1, bandwidth: 70, damping_ratio: 0.48}
base:
  name: base
  mass: 31.85
  com: [0, 0, 0.03]
  inertia: [0.5, 1.9, 1.9]
  shapes: [{at: [0, 0, 0], half_size: [0.45, 0.14, 0.095]}]
limbs:
  - sides: {LF: none, RF: y, LH: x, RH: xy}
    joints:
      - {name: "{side}_HAA", origin: [0.304, 0.109, 0], axis: x, range: [-0.785, 0.611],
         torque: 80, speed: 8.5, kp: 80, kd: 2, stance: 0, lying: 0.1,
         mass: 0.366, com: [0.035, -0.0012, 0], inertia: [0.0002, 0.0006, 0.0004]}
      - {name: "{side}_HFE", origin: [0.069, 0.006, 0], axis: y, range: [-1.6, 2.4],
         torque: 80, speed: 8.5, kp: 80, kd: 2, stance: 0.4, lying: 1.4,
         mass: 5.132, com: [0, 0.0905, -0.1402], inertia: [0.108, 0.1049, 0.0139],
         shapes: [{at: [0, 0.11, 0], to: [0, 0.11, -0.25], radius: 0.04},
                  {at: [0, 0.14, -0.285], radius: 0.07, part: leg}]}
      - {name: "{side}_KFE", origin: [0, 0.1805, -0.285], axis: y, range: [-2.8, 0.6],
         torque: 80, speed: 8.5, kp: 80, kd: 2, stance: -0.8, lying: -2.4,
         mass: 0.796, com: [0.0509, 0.0081, -0.09], inertia: [0.0167, 0.0189, 0.0025],
         shapes: [{at: [0.1, 0.0054, -0.01], to: [0.1, 0.0141, -0.315], radius: 0.02, part: leg},
                  {at: [0.1, 0.0141, -0.3621], radius: 0.0315, part: foot}]}
