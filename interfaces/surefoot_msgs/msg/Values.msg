string name
float64[] values
