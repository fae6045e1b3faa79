//! The in-memory IR. Internal to wavepass: nothing here is a stable interface.
