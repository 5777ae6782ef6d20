# Figures: ANYbotics' anymal_c_simple_description, with fixed links merged.
# HFE and KFE have working limits of our own; the published ones are +-9.42 rad.
name: anymal_c
protocol: anymal
rate: 400
damp_kd: 6
# A fit of our own to the ANYdrive: the position error acts late, and the drive adds damping.
drive: {damping: 2.5, drag: 0.25, elasticity: 1, bandwidth: 70, damping_ratio: 0.48}
base:
  name: base
  mass: 26.37
  com: [-0.018, 0, 0.009]
  inertia: [0.38, 2.0, 2.07]
  shapes: [{at: [0, 0, 0], half_size: [0.52, 0.14, 0.09]}]
limbs:
  - sides: {LF: none, RF: y, LH: x, RH: xy}
    joints:
      - {name: "{side}_HAA", origin: [0.2999, 0.104, 0], axis: x, range: [-0.72, 0.49],
         torque: 80, speed: 7.5, kp: 80, kd: 2, stance: 0, lying: 0.1,
         mass: 2.781, com: [0.0567, 0.0174, 0], inertia: [0.0033, 0.0049, 0.0058]}
      - {name: "{side}_HFE", origin: [0.0599, 0.0838, 0], axis: y, range: [-1.6, 2.4],
         torque: 80, speed: 7.5, kp: 80, kd: 2, stance: 0.4, lying: 1.4,
         mass: 3.071, com: [0, 0.0308, -0.2457], inertia: [0.0299, 0.0296, 0.0049],
         shapes: [{at: [0, 0.03, 0], to: [0, 0.03, -0.25], radius: 0.04},
                  {at: [0, 0.06, -0.285], radius: 0.06, part: leg}]}
      - {name: "{side}_KFE", origin: [0, 0.1003, -0.285], axis: y, range: [-2.8, 0.6],
         torque: 80, speed: 7.5, kp: 80, kd: 2, stance: -0.8, lying: -2.4,
         mass: 0.588, com: [0.0613, 0.0055, -0.0807], inertia: [0.0088, 0.0102, 0.0015],
         shapes: [{at: [0.088, 0.0131, -0.01], to: [0.088, 0.0131, -0.27], radius: 0.02, part: leg},
                  {at: [0.088, 0.0131, -0.3155], radius: 0.03, part: foot}]}
