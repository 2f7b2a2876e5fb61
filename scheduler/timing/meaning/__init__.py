"""Turn parts into a timetable. Every default is applied here, and noted for the preview."""
