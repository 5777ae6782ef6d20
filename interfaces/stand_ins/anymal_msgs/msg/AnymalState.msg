int8 STATE_ERROR_SENSOR=-3
int8 STATE_ERROR_ESTIMATOR=-2
int8 STATE_ERROR_UNKNOWN=-1
int8 STATE_OK=0
int8 STATE_UNINITIALIZED=1

std_msgs/Header header
int8 state
geometry_msgs/PoseStamped pose
geometry_msgs/TwistStamped twist
any_msgs/ExtendedJointState joints
Contact[] contacts
geometry_msgs/TransformStamped[] frame_transforms
