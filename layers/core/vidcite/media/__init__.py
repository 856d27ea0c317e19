"""Reading and cutting recordings with PyAV."""
