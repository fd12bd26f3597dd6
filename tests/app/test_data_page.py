import random
import secrets

import pytest

import gcnviz
from gcnviz.browser_store import BrowserStore
from gcnviz.cache import cache_folder
from gcnviz.data.files import Choices, read
from gcnviz.datasets import library
from gcnviz.graph import own_name
from gcnviz.runs import archive
from gcnviz.runs.origin import here


def edges(step=2):
    rows = (f"n{i},n{(i + step) % 30},{1 + i % 3},{1 + i % 5}\n" for i in range(30))
    return ("source,target,weight,trust\n" + "".join(rows)).encode()


def nodes(columns=("class", "shift", "age", "leak")):
    cells = {"class": "ab", "shift": "xyz", "age": [1.5, 2.5, 4, 8.1, 9], "leak": [0.1, 0.7, 0.2]}
    rows = [[f"n{i}", *(str(cells[c][i % len(cells[c])]) for c in columns)] for i in range(30)]
    return "".join(",".join(row) + "\n" for row in [["id", *columns], *rows]).encode()


FILES = {"edges.csv": edges(), "nodes.csv": nodes()}


class Browser:
    """It keeps its cookie from tab to tab."""

    def __init__(self, visit, monkeypatch):
        import uploads
        import viewer

        self.store, self.visit = BrowserStore(secrets.token_hex(16)), visit
        monkeypatch.setattr(viewer, "browser", lambda: self.store.token)
        monkeypatch.setattr(uploads, "_read_in_turn", library.reading_or_refusal)
        self.tab = visit("/data")

    def reload(self):
        """As after a restart of the server."""
        library._OUTCOMES.forget(self.store.token)
        self.tab = self.visit(f"/data?{self.tab.query}")

    def drop(self, files):
        dropped = [(name, content, "text/plain") for name, content in files.items()]
        self.tab.run(self.tab.app.file_uploader[0].set_value(dropped))

    def remove(self, name):
        self.tab.run(self.tab.app.button(f"remove-{name}").click())

    def choose_features(self, names):
        self.tab.run(self.tab.app.multiselect[0].set_value(names))

    @property
    def files(self):
        keys = (str(button.key) for button in self.tab.app.button)
        return [key.removeprefix("remove-") for key in keys if key.startswith("remove-")]

    @property
    def graph(self):
        """What the playground gets for this link."""
        upload = library.Library(self.store).find(
            self.tab.app.session_state.address.params["graph"]
        )
        return own_name(upload.reading.graph)


@pytest.fixture
def user(visit, monkeypatch):
    return Browser(visit, monkeypatch)


def graph_of(files, **choices):
    return own_name(read(files, Choices(**choices)).graph)


def test_after_each_random_step_the_graph_that_trains_is_the_one_described(user):
    draw, files, wanted, links = random.Random(3), {}, {}, {}
    versions = {
        "edges.csv": [edges(), edges(7)],
        "nodes.csv": [nodes(), nodes(("class", "age", "leak")), nodes(("class", "shift", "leak"))],
    }
    user.drop(files := dict(FILES))
    done = set()
    for _ in range(40):
        step = draw.choice(["add", "add", "remove", "reload", "Class", "Weight", "features"])
        name, menu = draw.choice(list(versions)), user.tab.widget(step)
        if step == "add":
            files[name] = draw.choice(versions[name])
            user.drop({name: files[name]})
        elif step == "remove" and name in files:
            del files[name]
            user.remove(name)
        elif step == "reload":
            user.reload()
        elif step == "features" and "edges.csv" in files and user.tab.app.multiselect:
            menu = user.tab.app.multiselect[0]
            toggled = draw.choice(menu.options)
            picked = [each for each in menu.options if (each in menu.value) != (each == toggled)]
            unseen = [each for each in wanted.get("features", ()) if each not in menu.options]
            wanted["features"] = (*picked, *unseen)
            user.choose_features(picked)
        elif menu and "edges.csv" in files:
            offered = {"class", "shift", "weight", "trust", ""} & {"", *menu.options} - {menu.value}
            wanted["label" if step == "Class" else "weight"] = value = draw.choice(sorted(offered))
            user.tab.set(step, value)
        else:
            continue
        done.add(step)
        assert user.files == sorted(files)
        if "edges.csv" not in files:
            continue
        columns = b",".join(each.partition(b"\n")[0] for each in files.values()).decode().split(",")
        fitting = {key: value for key, value in wanted.items() if value in ("", *columns)}
        if "features" in wanted and "nodes.csv" in files:
            fitting["features"] = tuple(each for each in wanted["features"] if each in columns)
        reading = read(files, Choices(**fitting))
        assert not reading.idle and user.graph == own_name(reading.graph)
        assert user.tab.widget("Weight").value == reading.choices.weight
        if "nodes.csv" in files:
            assert user.tab.widget("Class").value == reading.choices.label
            assert user.tab.app.multiselect[0].value == list(reading.choices.features)
        links[user.graph] = None
    assert len(done) == 6 and len(links) > 8
    assert all(map(library.Library(user.store).find, links))


def test_a_choice_waits_for_its_file_and_a_removed_feature_stays_removed(user):
    user.drop(FILES)
    user.choose_features(["shift", "age"])
    user.tab.set("Class", "shift")
    corrected = graph_of(FILES, label="shift", features=("age",))
    assert user.graph == corrected
    user.remove("nodes.csv")
    assert "Class “shift”" in user.tab.says("info")[0]
    assert any(option.startswith("edges (shift") for option in user.tab.widget("Graph").options)
    user.drop({"nodes.csv": nodes()})
    assert (user.graph, user.tab.says("info")) == (corrected, [])
    user.tab.press("Train on it")
    assert user.tab.query == f"graph={corrected}" and not user.tab.app.file_uploader


def test_the_last_value_of_a_widget_that_has_gone_changes_nothing(user):
    """The plugin watch's requests bring such values, and Streamlit then calls the old callback."""
    user.drop(FILES)
    user.choose_features(["shift", "age"])
    stale = user.tab.app.multiselect[0]._widget_state
    user.tab.set("Class", "shift")
    user.tab.set("Class", "class")
    user.choose_features(["leak"])
    (states := user.tab.app._tree.get_widget_states()).widgets.append(stale)
    user.tab.app._run(states)
    assert user.graph == graph_of(FILES, label="class", features=("leak",))


def test_files_of_a_second_graph_are_parted_from_the_first_in_one_click(user):
    user.drop(FILES)
    user.tab.set("Weight", "trust")
    user.drop(other := {"edges.csv": edges(7)})
    user.tab.press("Make it a separate graph")
    assert (user.files, user.graph) == (["edges.csv"], graph_of(other))
    user.tab.press("Open")
    assert user.graph == graph_of(FILES, weight="trust")
    first = library.Library(user.store).opened(user.graph)
    user.tab.run(user.tab.app.button(f"delete-{first.id}").click())
    assert (user.files, user.tab.query, len(user.store.sizes())) == ([], "", 2)


def test_a_refusal_outlasts_a_reload_and_offers_nothing_to_train(user):
    user.drop({"ties.csv": b"from,to,weight\na,b,1\nb,c,-2\nc,a,3\n"})
    user.reload()
    assert user.tab.says("error") and not (user.tab.is_playing or user.tab.widget("Train on it"))
    user.tab.press("Keep the edges of positive weight")
    assert user.tab.is_playing and user.tab.query == f"graph={user.graph}"
    archive.write(run := archive.key(gcnviz.Experiment(user.graph), here("cpu")), "{}")
    assert (cache_folder() / "runs" / f"{run}.json").stat().st_mode & 0o777 == 0o600
    user.tab.press("Yes, remove everything")
    assert archive.read(run) is None
    assert (user.files, user.tab.query, user.store.folder.exists()) == ([], "", False)


def test_an_experiment_names_its_files_and_opens_when_they_arrive(user):
    reading = read(FILES, Choices(label="shift", weight="trust"))
    experiment = gcnviz.Experiment(reading.graph, depth=5)
    user.drop({"other.csv": edges(7)})
    user.drop({"saved.json": experiment.to_json(reading.choices.keywords, [*FILES]).encode()})
    assert "needs edges.csv and nodes.csv." in user.tab.says("info")[0]
    user.drop({"edges.csv": edges(7), "nodes.csv": nodes()})
    assert user.tab.widget("Use its settings on this graph")
    user.reload()
    user.drop({"edges.csv": edges()})
    assert user.tab.query == f"graph={experiment.graph}&depth=5" and not user.tab.app.file_uploader


def test_a_released_experiment_gives_a_hint_and_opens_with_its_files(user, released):
    user.drop({"own-graph.json": (released / "own-graph.json").read_bytes()})
    assert "“class”" in user.tab.says("info")[0]
    user.drop({path.name: path.read_bytes() for path in released.glob("*.csv")})
    assert "depth=3" in user.tab.query and user.graph and not user.tab.app.file_uploader


def test_a_second_edge_list_starts_a_graph_of_its_own(user):
    user.drop(FILES)
    user.drop(other := {"more.csv": edges(7)})
    assert (user.files, user.graph) == (["more.csv"], graph_of(other))
    assert library.Library(user.store).find(graph_of(FILES))


def test_a_question_is_no_error_and_an_experiment_from_before_it_answers_it(user):
    files = {"edges.csv": edges(), "nodes.csv": nodes().replace(b",z,", b",unknown,")}
    user.drop(files)
    user.tab.set("Class", "shift")
    assert "no class" in user.tab.says("info")[0] and not user.tab.says("error")
    user.tab.press(r"Yes\, leave them unlabelled")
    assert user.graph == graph_of(files, label="shift", unlabelled="unknown")
    old = gcnviz.Experiment(read(files, Choices(label="shift", unlabelled="")).graph, depth=5)
    user.drop({"old.json": old.to_json({"label": "shift"}).encode()})
    assert user.tab.query == f"graph={old.graph}&depth=5"


def test_an_answer_does_not_carry_over_to_unrelated_files(user):
    user.drop({"ratings.csv": b"user,film\n1,1\n1,2\n2,3\n"})
    user.tab.press(r"No\, keep the two sides apart")
    user.remove("ratings.csv")
    user.drop(FILES)
    assert user.graph == graph_of(FILES)
