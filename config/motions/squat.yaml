# The pelvis goes down by 0.34 m, and the arms reach forward.
keyframes:
  - seconds: 2.0
    drop: 0.34
    lean: [0, 0.3]
    joints: {left_shoulder_pitch_joint: -0.7, right_shoulder_pitch_joint: -0.7, left_elbow_joint: 1.3,
             right_elbow_joint: 1.3, left_shoulder_roll_joint: 0.25, right_shoulder_roll_joint: -0.25}
  - {seconds: 1.5}
back_to_stance: 2.0
