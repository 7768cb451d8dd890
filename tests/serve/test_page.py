"""The main ways through the page, in Chromium."""

import contextlib
import http.server
import re
import threading

import browser
import cameras
import service
import support
from browser import expect
from service import AWKWARD_NAME, wait_for


def setUpModule():
    global chromium, stack
    stack = contextlib.ExitStack()
    chromium = stack.enter_context(browser.chromium())


def tearDownModule():
    stack.close()


class Page(service.TestCase):
    def open(self, url, device=browser.DESK, **options):
        context = chromium.new_context(reduced_motion="reduce", **device, **options)
        self.addCleanup(context.close)
        context.set_default_timeout(service.PATIENCE_S * 1000)
        self.page, faults = context.new_page(), []
        self.dialog = self.page.get_by_role("dialog")
        self.page.on("pageerror", faults.append)
        self.page.on("dialog", faults.append)
        self.page.on("console", lambda line: "Security Policy" in line.text and faults.append(line))
        self.addCleanup(self.assertEqual, faults, [])
        self.page.goto(url)
        return self.page

    def press(self, name):
        self.page.locator("dialog, body:not(:has(dialog))").get_by_role(
            "button", name=name, exact=True).first.click()

    def go(self, screen):
        self.page.get_by_role("navigation").get_by_role("link", name=screen).click()
        expect(self.page.get_by_role("heading", level=1)).to_have_text(screen)

    def give_name(self, name):
        self.dialog.get_by_label("Name").fill(name)
        self.page.keyboard.press("Enter")
        expect(self.dialog).to_have_count(0)

    def expect_titles(self, *titles):
        expect(self.page.locator("main .tile .title")).to_have_text(list(titles))

    def expect_fit(self):
        self.assertTrue(self.page.evaluate(
            "[document.documentElement, ...document.querySelectorAll('dialog')]"
            ".every((box) => box.scrollWidth <= Math.min(box.clientWidth, screen.width))"))

    def upload(self, button, path):
        with self.page.expect_file_chooser() as chooser:
            self.press(button)
        chooser.value.set_files(path)

    def test_from_an_empty_installation_to_a_named_visitor(self):
        running, door = self.serve(), cameras.start(self, "Curie")
        page = self.open(running.url)
        page.get_by_label("Token").fill(running.token)
        page.keyboard.press("Enter")
        expect(page.get_by_role("main")).to_contain_text(f"{self.scratch}/serve.conf")
        self.assertEqual(page.url, running.url)

        running.configure(f"[camera door]\nuri={door.uri}")
        running.reload()
        expect(page.get_by_role("main")).to_contain_text("a stranger is at door")
        door.show()
        self.expect_titles("Stranger 1")
        page.wait_for_function("() => document.querySelector('.tile img').naturalWidth > 0")

        self.go("Strangers")
        self.press("Name…")
        self.give_name(AWKWARD_NAME)
        expect(page.get_by_role("main")).to_contain_text("No strangers")
        self.go("Visits")
        door.show("Curie")
        expect(page.get_by_role("main")).to_contain_text(f"{AWKWARD_NAME} is at door")
        self.go("Cameras")
        expect(page.locator(".box")).to_have_text(AWKWARD_NAME)
        expect(page.get_by_role("region", name="door")).to_contain_text("frames a second")
        door.kill()
        expect(page.get_by_role("region", name="door")).to_contain_text("offline")
        page.get_by_role("region", name="door").get_by_role("link", name="Visits").click()
        self.expect_titles(AWKWARD_NAME, AWKWARD_NAME)

        running.stop()
        expect(page.get_by_role("alert")).to_contain_text("cannot be reached")

    def test_filters_playing_and_corrections_by_keyboard_alone(self):
        running = self.serve_archive()
        running.enrol("Albert", "Einstein")
        page = self.open(running.link, color_scheme="dark")
        expect(page.locator(".tile")).to_have_count(6)
        page.get_by_label("Date").fill("2001-01-01")
        expect(page.get_by_role("main")).to_contain_text("No visits match")
        page.get_by_label("Date").fill("")
        page.get_by_label("Person").select_option("Albert")
        self.expect_titles("Albert", "Albert")
        page.reload()
        self.expect_titles("Albert", "Albert")

        def tab_to(text):
            for _ in range(20):
                page.keyboard.press("Tab")
                if page.locator("button:focus-visible", has_text=text).count():
                    return page.keyboard.press("Enter")
            self.fail(f"the keyboard does not reach {text}")

        tab_to("Albert")
        page.wait_for_function("() => document.querySelector('video').played.length > 0")
        self.assertAlmostEqual(page.evaluate("document.querySelector('video').played.start(0)"),
                               running.list("visits", name="Albert")[0]["start"], delta=0.2)
        tab_to("Not this person")
        self.expect_titles("Albert")
        page.keyboard.press("Control+z")
        self.expect_titles("Albert", "Albert")

        self.go("Visits")
        expect(page.locator(".tile")).to_have_count(6)
        tab_to("Stranger")
        tab_to("This is…")
        page.keyboard.type("Marie\n")
        expect(page.locator(".tile", has_text="Marie")).to_have_count(3)
        tab_to("Undo")
        expect(page.locator(".tile", has_text="Marie")).to_have_count(0)

    def test_strangers_are_split_merged_ignored_forgotten_and_added_to_someone(self):
        running = self.serve_archive()
        running.enrol("Grace", "Hopper")
        page = self.open(running.link + "#strangers", browser.PHONE)

        def expect_sizes(*sizes):
            self.go("Strangers")
            expect(page.locator(".card .stamp")).to_have_text(
                [re.compile(f"^{size} visit") for size in sizes])
            self.expect_fit()

        def open_group(place):
            page.locator(".card .tile").nth(place).click()
            expect(page.locator(".profile")).to_be_visible()
            self.expect_fit()

        expect_sizes(3, 2, 1)
        open_group(0)
        self.press("Split…")
        self.dialog.locator(".tile").first.click()
        self.press("Split off")
        expect(page.locator("main .tile")).to_have_count(2)
        self.press("Same as…")
        self.dialog.locator(".tile:enabled", has_text="2 visits").click()
        expect(page.locator("main .tile")).to_have_count(4)
        self.press("Ignore")
        expect_sizes(1, 1)
        page.get_by_role("link", name="Ignored").click()
        self.press("Stop ignoring")
        expect_sizes(4, 1, 1)
        open_group(0)
        self.press("Forget")
        self.press("Forget")
        expect_sizes(1, 1)
        self.press("Name…")
        self.press("Grace")
        expect_sizes(1)
        self.assertEqual(len(running.list("visits", name="Grace")), 1)

    def test_people_on_a_phone(self):
        running = self.serve_archive()
        page = self.open(running.link + "#people", browser.PHONE)
        self.upload("Add a person", cameras.photo())
        expect(self.dialog.get_by_role("alert")).to_contain_text("No face was found")
        self.press("Close")
        self.upload("Add a person", cameras.photo("Curie", "Planck"))
        self.press("Face 2")
        self.give_name(AWKWARD_NAME)
        expect(page.locator(".tile .detail")).to_have_text(re.compile("^Seen"))

        # As a phone saves it: on its side, with a note of that.
        sideways = cameras.scene("Planck").rotate(90, expand=True)
        exif = sideways.getexif()
        exif[0x0112] = 6
        sideways.save(self.scratch / "phone.jpg", exif=exif)
        self.upload("Add a person", self.scratch / "phone.jpg")
        self.give_name("Max")
        self.expect_titles("Max", AWKWARD_NAME)
        self.press("Check photos")
        self.dialog.locator("li", has_text="Perhaps one person").get_by_role(
            "link", name=AWKWARD_NAME).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(AWKWARD_NAME)
        self.expect_fit()

        self.press("Merge…")
        self.press("Max")
        self.press("Merge")
        expect(page.get_by_role("heading", level=1)).to_have_text("Max")
        self.press("Rename")
        self.give_name("Max Planck")
        expect(page.get_by_role("heading", level=1)).to_have_text("Max Planck")
        expect(page.locator(".profile")).to_contain_text("Last seen")
        self.press("Drop photo 2")
        self.press("Drop")
        expect(page.locator(".photos .portrait")).to_have_count(1)
        self.expect_titles("Max Planck")
        self.press("Erase")
        self.press("Erase")
        expect(page.get_by_role("main")).to_contain_text("Nobody has a name yet")
        self.assertEqual(len(running.list("visits")), 5)

    def test_zones_are_drawn_by_pointer_and_moved_by_keys(self):
        running = self.serve(f"[camera door]\nuri={cameras.start(self, 'Curie', 'Planck').uri}")
        page = self.open(running.link + "#cameras")
        expect(page.locator(".box")).to_have_count(2)
        self.press("Zones")
        frame = self.dialog.locator("img").bounding_box()

        def at(x, y):
            return frame["x"] + x * frame["width"], frame["y"] + y * frame["height"]
        page.mouse.move(*at(0.5, 0.1))
        page.mouse.down()
        page.mouse.move(*at(1.1, 0.9), steps=2)
        page.mouse.up()
        for corner in (0.1, 0.1), (0.3, 0.1), (0.1, 0.3), (0.1, 0.1):
            page.mouse.click(*at(*corner))
        self.dialog.get_by_label("Zone 2, corner 2").press("Shift+ArrowRight")
        self.press("Save")

        expect(page.locator("main polygon")).to_have_count(2)
        expect(page.locator(".box")).to_have_count(1)
        self.assertEqual([[round(float(number), 1) for number in re.findall(r"[\d.]+", zone)]
                          for zone in running.camera("door")["zones"].split(";")],
                         [[0.5, 0.1, 1, 0.1, 1, 0.9, 0.5, 0.9], [0.1, 0.1, 0.4, 0.1, 0.1, 0.3]])

    def test_a_page_on_another_port_can_neither_read_nor_act(self):
        running = self.serve_archive()
        group, visit = running.list("groups")[0]["group"], running.list("visits")[0]["visit"]
        other = http.server.HTTPServer(("127.0.0.1", 0), Blank)
        threading.Thread(target=other.serve_forever, daemon=True).start()
        self.addCleanup(other.server_close)
        self.addCleanup(other.shutdown)
        tries = """async ([api, visit, group]) => {
          const image = Object.assign(new Image(), {src: `${api}visits/${visit}/portrait`});
          const works = (promise) => promise.then(() => true, () => false);
          await works(fetch(`${api}groups/${group}/ignore`,
                            {method: "POST", mode: "no-cors", credentials: "include"}));
          return [await works(image.decode()),
                  await works(fetch(`${api}visits`, {credentials: "include"}))];
        }"""
        arguments = [f"{running.url}api/", visit, group]

        page = self.open(running.link)
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        self.assertEqual(page.evaluate(tries, arguments), [False, False])
        self.assertEqual(running.list("groups", which="ignored"), [])
        page.goto(running.url)
        self.assertEqual(page.evaluate(tries, arguments), [True, True])
        wait_for(lambda: running.list("groups", which="ignored"), "the same to work from the page")


class Blank(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()

    def log_message(self, *unused):
        pass


if __name__ == "__main__":
    support.main()
