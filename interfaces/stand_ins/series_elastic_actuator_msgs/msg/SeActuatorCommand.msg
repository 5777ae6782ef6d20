int16 MODE_JOINT_POSITION_VELOCITY_TORQUE_PID_GAINS=13

std_msgs/Header header
string name
int16 mode
float64 current
float64 position
float64 velocity
float64 joint_torque
float32 pid_gains_p
float32 pid_gains_i
float32 pid_gains_d
