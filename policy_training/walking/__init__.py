"""The walking task of MorAL, MorAL+ and PPAL, for quadrupeds and bipeds."""
