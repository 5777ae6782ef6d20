# Figures: Unitree's A1 URDF as legged_gym ships it, with the motors' rated 33.5 Nm.
# A real A1 has a protocol of its own. This description is for training and simulation.
name: a1
protocol: anymal
rate: 400
damp_kd: 2
drive: {armature: 0.01}
base:
  name: trunk
  mass: 4.714
  com: [0.0127, 0, 0.0005]
  inertia: [0.0169, 0.0567, 0.0648]
  shapes: [{at: [0, 0, 0], half_size: [0.1335, 0.097, 0.057]}]
limbs:
  - sides: {FR: y, FL: none}
    joints:
      - &hip {name: "{side}_hip_joint", origin: [0.183, 0.047, 0], axis: x, range: [-0.803, 0.803],
              torque: 33.5, speed: 21, kp: 25, kd: 0.6, stance: 0, lying: 0.1,
              mass: 0.696, com: [-0.0033, 0.0006, 0], inertia: [0.0005, 0.0008, 0.0006]}
      - &thigh {name: "{side}_thigh_joint", origin: [0, 0.0851, 0], axis: y, range: [-1.047, 4.189],
                torque: 33.5, speed: 21, kp: 25, kd: 0.6, stance: 0.75, lying: 1.25,
                mass: 1.013, com: [-0.0032, -0.0223, -0.0273], inertia: [0.0055, 0.0051, 0.0014],
                shapes: [{at: [0, 0, 0], to: [0, 0, -0.18], radius: 0.017},
                         {at: [0, 0, -0.2], radius: 0.02, part: leg}]}
      - &calf {name: "{side}_calf_joint", origin: [0, 0, -0.2], axis: y, range: [-2.697, -0.916],
               torque: 33.5, speed: 21, kp: 25, kd: 0.6, stance: -1.45, lying: -2.6,
               mass: 0.226, com: [0.0047, 0, -0.132], inertia: [0.0034, 0.0034, 0.0001],
               shapes: [{at: [0, 0, -0.02], to: [0, 0, -0.16], radius: 0.01, part: leg},
                        {at: [0, 0, -0.2], radius: 0.02, part: foot}]}
  - sides: {RR: y, RL: none}
    joints:
      - {<<: *hip, origin: [-0.183, 0.047, 0], com: [0.0033, 0.0006, 0]}
      - *thigh
      - *calf
