c = get_config()
c.CourseDirectory.course_id = "ml4physics"
