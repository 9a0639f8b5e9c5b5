"""The report and the coaching sheet, each as one HTML page that needs nothing else."""
