"""Serve the page through Jupyter Server, with its token and loopback default, and no kernels."""

import logging
import sys

import msgspec
from jupyter_server.base.handlers import APIHandler, JupyterHandler
from jupyter_server.serverapp import ServerApp
from tornado import web
from tornado.ioloop import PeriodicCallback

from mlcourse.gradebook import back_up
from mlcourse.marking import views
from mlcourse.marking.conversation import Conversation
from mlcourse.marking.desk import Desk
from mlcourse.marking.messages import AnyMessage
from mlcourse.marking.report_writer import ReportWriter
from mlcourse.reporting.class_report import MARKING_PORT
from mlcourse.reporting.publish import REPORT

REPORT_SECONDS, BACKUP_SECONDS = 3, 600


class _Server(ServerApp):
    default_services = ("auth", "security")  # type: ignore[assignment]


class _PageHandler(JupyterHandler):
    @web.authenticated
    def get(self) -> None:
        self.finish(views.page(self.settings["conversation"].desk, self.xsrf_token.decode()))


class _ResultsHandler(JupyterHandler):
    @web.authenticated
    def get(self, page: str) -> None:
        desk = self.settings["conversation"].desk
        folder = desk.course.results(desk.name)
        pages = {
            path.relative_to(folder).as_posix(): path for path in folder.glob("feedback/*.html")
        }
        if not (path := (pages | {REPORT: folder / REPORT}).get(page)) or not path.is_file():
            raise web.HTTPError(404)
        self.finish(path.read_bytes())


class _MessageHandler(APIHandler):
    @web.authenticated
    def post(self) -> None:
        try:
            message = msgspec.json.decode(self.request.body, type=AnyMessage)
        except msgspec.DecodeError as error:
            self.finish({"error": f"That cannot be saved: {error}."})
        else:
            self.finish(self.settings["conversation"].reply(message))


def serve(desk: Desk, port: int | None, browser: bool) -> None:
    app = _Server(
        port=MARKING_PORT if port is None else port,
        root_dir=str(desk.course.results(desk.name)),
        default_url="/mark",
        open_browser=browser,
        allow_root=True,
        answer_yes=True,  # Ctrl-C ends it at once.
        log_level=logging.ERROR,
    )
    app.initialize(argv=[], find_extensions=False)
    app.web_app.settings["conversation"] = Conversation(desk)
    handlers = [
        (f"{app.base_url}mark", _PageHandler),
        (f"{app.base_url}message", _MessageHandler),
        (rf"{app.base_url}(.+\.html)", _ResultsHandler),
    ]
    app.web_app.add_handlers(".*$", handlers)
    writer = ReportWriter(desk, url := f"{app.connection_url}mark")
    sys.setswitchinterval(0.0005)  # Or a request would wait on the writer at each query.
    writer.tick()

    def keep_a_copy() -> None:
        back_up(desk.course, desk.gradebook)

    app.init_ioloop()
    for task, seconds in [(writer.tick, REPORT_SECONDS), (keep_a_copy, BACKUP_SECONDS)]:
        app.io_loop.add_callback(PeriodicCallback(task, 1000 * seconds).start)
    app.log.addFilter(lambda record: "To access the server" not in record.getMessage())
    token = app.identity_provider.token
    print(f"Mark {desk.name} at {url}{f'?token={token}' if token else ''}")
    print("Give that address to staff alone. Each mark is saved at once; Ctrl-C ends.", flush=True)
    try:
        app.start()
    finally:
        writer.close()
        keep_a_copy()
