"""Files that record a run: Nsight Compute's reports, core dumps, and logs."""
