# One period of the policy node, in every mode. Joint arrays follow Status.joint_names.
std_msgs/Header header       # frame_id is the odometry's
int32 pid                    # of the policy node
uint64 number                # counts that node's ticks
float64 time                 # s on the monotonic clock
string mode
bool walking                 # a policy commands
string policy_file
string commander             # the SHA-256 of the policy file that gave the target; empty if none did
string[] events              # modes, faults, alarms and requests since the last tick

# The state that was acted on; empty if no usable sample came.
float64[] joint_position     # rad
float64[] joint_velocity     # rad/s
float64[] orientation        # w, x, y, z
float64[] angular_velocity   # rad/s, base frame
float64[] linear_velocity    # m/s, base frame
float64[] position           # m

float64[] velocity           # commanded vx, vy (m/s) and yaw rate (rad/s)
string motion                # that starts at this tick
uint64 map_stamp             # ns, of the message on surefoot/map that was in use; 0 if none
Values[] estimates

# What was sent; empty if nothing was.
float64[] target             # rad
float64[] kp
float64[] kd

float64 latency              # s from the sample's arrival to the command's write

# For replay: JSON of the commander's or the ramp's inner state before this tick. Once a second, and when afresh.
string memory
bool afresh                  # another controller or ramp begins here
