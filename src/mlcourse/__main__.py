from mlcourse.cli import app

app(prog_name="mlcourse")
