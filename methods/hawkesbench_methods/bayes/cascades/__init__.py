"""The exact likelihood with learned kernels and reach, for events that come in sparse cascades."""
