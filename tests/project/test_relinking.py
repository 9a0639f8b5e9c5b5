"""Relinking never gives an item another item's file."""

import random

import pytest


def create_files(directory, paths):
    for path in paths:
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).touch()


def add_photos(project, paths):
    project.add_items({path: {"photo": path} for path in paths})


def get_changes(project, paths):
    return {path: current for path in paths if (current := project.item(path).fields["photo"]) != path}


@pytest.mark.parametrize(
    ("paths", "files", "root", "expected"),
    [
        ("cats/1.png dogs/1.png", "new/dogs/1.png", "new/dogs", {"dogs/1.png": "new/dogs/1.png"}),
        ("cats/1.png dogs/1.png", "dogs/1.png", "dogs", {}),
        ("cats/1.png dogs/1.png", "dogs/1.png copy/dogs/1.png", "copy", {}),
        ("cats/2.png dogs/1.png", "new/dogs/1.png new/dogs/2.png", "new/dogs", {"dogs/1.png": "new/dogs/1.png"}),
        ("cats/1.png", "new/cats/2.png new/dogs/1.png", "new", {}),
        ("train/cats/1.png", "new/train/cats/2.png new/test/cats/1.png", "new", {}),
        ("cats/1.png dogs/1.png", "renamed/1.png", "renamed", {}),
        ("1.png dogs/1.png", "new/dogs/1.png", "new", {"dogs/1.png": "new/dogs/1.png"}),
        ("cats/1.png", "kittens/1.png", "kittens", {"cats/1.png": "kittens/1.png"}),
        ("cats/1.png dogs/1.png", "copy/1.png dogs/1.png", ".", {}),
        ("cats/a.png dogs/b.png", "kittens/a.png dogs/b.png", ".", {"cats/a.png": "kittens/a.png"}),
        ("a/img/1.png b/img/2.png", "c/img/1.png b/img/2.png", ".", {"a/img/1.png": "c/img/1.png"}),
        ("cats/1.png cats/2.png", "kittens/1.png puppies/1.png puppies/2.png", ".", {}),
        ("cats/2.png val/cats/1.png", "val/cats/1.png val/cats/2.png", ".", {}),
        ("a.png b.png", "x/a.png y/b.png", ".", {"a.png": "x/a.png", "b.png": "y/b.png"}),
        ("cats/1.png dogs/2.png", "all/1.png all/2.png", "all", {}),
        ("a/1.png ./a/1.png", "b/1.png", "b", {"a/1.png": "b/1.png", "./a/1.png": "b/1.png"}),
        ("2.png dogs/1.png", "dogs/1.png dogs/2.png", "dogs", {"2.png": "dogs/2.png"}),
    ],
)
@pytest.mark.slow
def test_two_runs_change_only_the_expected_paths(project, tmp_path, paths, files, root, expected):
    add_photos(project, paths.split())
    create_files(tmp_path, files.split())
    for expected_count in (len(expected), 0):
        assert project.relink_media(tmp_path / root).found == expected_count
        assert get_changes(project, paths.split()) == expected


@pytest.mark.parametrize(("directory", "expected_count"), [("new/photos", 2), ("pictures", 1)])
def test_only_a_match_of_the_directory_name_is_recorded_as_a_move(project, tmp_path, directory, expected_count):
    add_photos(project, paths := ["photos/1.png", "photos/2.png"])
    for name in ("1.png", "2.png"):
        create_files(tmp_path, [f"{directory}/{name}"])
        project.relink_media(tmp_path / directory)
    assert get_changes(project, paths) == {path: path.replace("photos", directory) for path in paths[:expected_count]}


@pytest.mark.parametrize(
    ("source", "target"),
    [("{}", "dogs (1)"), ("{}", "dogs 2024"), ("{}", "new/dogs/img"), ("{}/img", "dogs (1)/img")],
)
def test_contested_directory_is_not_used(project, tmp_path, source, target):
    counts = {"cats": 3, "dogs": 2}
    paths = [f"{source.format(label)}/{index}.png" for label, count in counts.items() for index in range(count)]
    add_photos(project, paths)
    create_files(tmp_path / target, ["0.png", "1.png", "2.png"])
    for _ in range(2):
        assert project.relink_media(tmp_path / target).ambiguous == 5
        assert get_changes(project, paths) == {}


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.slow
def test_no_item_gets_a_file_of_another_directory(project, tmp_path, seed):
    """Each directory on disk holds at least one of its own items' files; otherwise nothing could identify it."""
    rng = random.Random(seed)
    source_pattern = rng.choice(["{}", "{}/img", "data/{}"])
    original_files, roots = {}, ["."]
    for label in rng.sample(["cats", "dogs", "birds", "fish"], rng.randint(2, 4)):
        source = source_pattern.format(label)
        indices = rng.sample(range(6), rng.randint(1, 5))
        target_patterns = rng.sample([source, f"new/{source}", "{} (1)", "{} 2024/img", "x/{}/all"], rng.randint(0, 2))
        targets = [pattern.format(label) for pattern in target_patterns]
        for target in targets:
            file_indices = {rng.choice(indices), *rng.sample(range(6), rng.randint(0, 6))}
            create_files(tmp_path / target, [f"{index}.png" for index in file_indices])
        roots += targets
        original_files |= {f"{source}/{i}.png": [f"{target}/{i}.png" for target in targets] for i in indices}
    add_photos(project, original_files)
    for root in (*rng.choices(roots, k=5), ".", "."):
        project.relink_media(tmp_path / root)
        changes = get_changes(project, original_files)
        assert {path: file for path, file in changes.items() if file not in original_files[path]} == {}


@pytest.mark.parametrize("seed", range(10))
def test_moved_tree_is_relinked_to_the_original_files_only(project, tmp_path, seed):
    rng = random.Random(seed)
    directories = [f"{split}/{label}" for split in ("train", "test") for label in ("cats", "dogs")]
    all_paths = [f"{directory}/{index}.png" for directory in directories for index in range(4)]
    paths = [path for path in all_paths if path.endswith("0.png") or rng.random() < 0.7]
    files = [path for path in all_paths if path.endswith("0.png") or rng.random() < 0.7]
    add_photos(project, paths)
    create_files(tmp_path / "moved", files)
    for root in (*rng.sample([*directories, "train", "test"], 3), "."):
        project.relink_media(tmp_path / "moved" / root)
    assert get_changes(project, paths) == {path: f"moved/{path}" for path in paths if path in files}
