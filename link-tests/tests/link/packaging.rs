//! A new crate outside the checkout can depend on `chevrons` in each way that users do.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

use crate::tools::{cargo, lock, root, scratch, stdout, succeed};

const PUBLISHED: [&str; 4] = [
    "chevrons",
    "chevrons-codegen",
    "chevrons-compiler",
    "chevrons-macros",
];

pub struct Consumer {
    name: &'static str,
    folder: TempDir,
}

impl Consumer {
    /// A crate that knows `chevrons` as `alias`. Its manifest ends in `dependencies`.
    pub fn new(name: &'static str, alias: &str, dependencies: &str) -> Self {
        let scratch = TempDir::with_prefix(format!("chevrons-{name}-")).unwrap();
        let folder = scratch.path();
        // With the workspace's profile and lock file, its builds of other crates are reused.
        let manifest = format!(
            "package = {{ name = {name:?}, edition = \"2024\" }}\n\
             profile.dev.debug = \"line-tables-only\"\n\
             profile.dev.build-override.debug = \"line-tables-only\"\n[dependencies]\n{dependencies}"
        );
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        let main = include_str!("../../examples/consumer.rs").replace("chevrons", alias);
        fs::create_dir(folder.join("src")).unwrap();
        fs::write(folder.join("src/main.rs"), main).unwrap();
        Self {
            name,
            folder: scratch,
        }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    #[track_caller]
    pub fn cargo(&self, arguments: &[&str]) -> String {
        stdout(cargo(arguments).current_dir(self.folder()))
    }

    fn assert_runs(&self) {
        let expected = format!("{}::saxpy [6.5, 4.5, 2.5]\n", self.name);
        assert_eq!(self.cargo(&["run"]), expected);
    }
}

/// The URL of a repository that holds the working tree, with its uncommitted changes.
pub fn snapshot() -> String {
    snapshot_of("snapshot", root())
}

/// The same for any folder.
pub fn snapshot_of(name: &str, folder: &Path) -> String {
    let _lock = lock(name);
    let repository = scratch().join(format!("{name}.git"));
    succeed(
        Command::new("git")
            .args(["init", "--bare", "-b", "main"])
            .arg(&repository),
    );
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.arg("--git-dir").arg(&repository).arg("--work-tree=.");
        // The same tree then gives the same commit, which cargo has already built.
        for role in ["AUTHOR", "COMMITTER"] {
            git.env(format!("GIT_{role}_NAME"), "test");
            git.env(format!("GIT_{role}_EMAIL"), "test@example.com");
            git.env(format!("GIT_{role}_DATE"), "2000-01-01T00:00:00Z");
        }
        stdout(git.args(arguments).current_dir(folder))
            .trim()
            .to_owned()
    };
    git(&["add", "--all"]);
    let commit = git(&["commit-tree", "-m", "Snapshot", &git(&["write-tree"])]);
    git(&["update-ref", "refs/heads/main", &commit]);
    format!("file://{}", repository.display())
}

pub fn from_git(name: &'static str, alias: &str) -> Consumer {
    let dependency = format!(
        "{alias} = {{ package = \"chevrons\", git = {:?} }}",
        snapshot()
    );
    Consumer::new(name, alias, &dependency)
}

#[test]
fn runs_from_a_git_url() {
    from_git("from_git", "chevrons").assert_runs();
}

#[test]
fn runs_with_the_dependency_renamed() {
    from_git("renamed", "gpu").assert_runs();
}

#[test]
fn has_no_clippy_warnings_and_is_documented_as_it_was_written() {
    let consumer = from_git("linted", "chevrons");
    consumer.cargo(&["clippy", "--", "-Dwarnings"]);
    let main = consumer.folder().join("src/main.rs");
    let kernel = "#[chevrons::kernel] pub fn apply(_f: impl Fn(u8) -> u8) {}";
    fs::write(&main, fs::read_to_string(&main).unwrap() + kernel).unwrap();
    let messages = consumer.cargo(&["doc", "--no-deps", "--message-format=json"]);
    let index = messages.split('"').rfind(|it| it.ends_with("index.html"));
    let page = fs::read_to_string(index.unwrap().replace("index.html", "fn.apply.html")).unwrap();
    assert!(
        page.contains("fn apply(_f: impl ") && !page.contains("Launched"),
        "{page}"
    );
}

/// cudarc declares different entry points and types for each version of CUDA.
#[test]
fn builds_beside_a_cudarc_with_pinned_features() {
    let dependencies = format!(
        "chevrons = {{ git = {:?}, default-features = false }}\n\
         cudarc = {{ version = \"0.19\", default-features = false, features = {:?} }}",
        snapshot(),
        ["cuda-12000", "dynamic-loading", "nvrtc"],
    );
    let consumer = Consumer::new("pinned", "chevrons", &dependencies);
    let main = consumer.folder().join("src/main.rs");
    let same_crate = "pub fn takes_ours(x: &chevrons::Buffer<f32>) -> &impl cudarc::driver::DevicePtr<f32> { x }";
    fs::write(&main, fs::read_to_string(&main).unwrap() + same_crate).unwrap();
    consumer.cargo(&["check"]);
}

/// The version of CUDA that cudarc is built for, on a machine whose `nvcc` is of this release.
#[cfg(unix)]
fn version_beside_nvcc(name: &'static str, features: &str, release: &str) -> String {
    use std::os::unix::fs::PermissionsExt;
    use std::{env, iter};
    let dependency = format!("chevrons = {{ git = {:?}, {features} }}", snapshot());
    let consumer = Consumer::new(name, "chevrons", &dependency);
    let nvcc = consumer.folder().join("nvcc");
    let script = format!(
        "#!/bin/sh\necho nvcc; echo Copyright; echo Built\n\
         echo 'Cuda compilation tools, release {release}, V{release}.1'\n"
    );
    fs::write(&nvcc, script).unwrap();
    fs::set_permissions(&nvcc, fs::Permissions::from_mode(0o755)).unwrap();
    let path = env::var_os("PATH").unwrap();
    let path = iter::once(consumer.folder().to_owned()).chain(env::split_paths(&path));
    let mut check = cargo(&["check", "--message-format=json"]);
    check.env("PATH", env::join_paths(path).unwrap());
    // cudarc does not watch `PATH`. A profile of its own keeps other tests' builds of it apart.
    check.args(["--config", "profile.dev.package.cudarc.debug=0"]);
    let messages = stdout(check.current_dir(consumer.folder()));
    let part = |variable: &str| {
        let (_, rest) = messages.split_once(&format!("[\"{variable}\",\"")).unwrap();
        rest.split_once('"').unwrap().0.to_owned()
    };
    format!(
        "{}.{}",
        part("CUDA_MAJOR_VERSION"),
        part("CUDA_MINOR_VERSION")
    )
}

#[test]
#[cfg(unix)]
fn builds_beside_a_toolkit_that_cudarc_does_not_know() {
    let features = "default-features = true";
    assert_eq!(version_beside_nvcc("future", features, "19.5"), "13.4");
}

#[test]
#[cfg(unix)]
fn a_feature_follows_the_toolkit_instead() {
    let features = "default-features = false, features = [\"detect-cuda-version\"]";
    assert_eq!(version_beside_nvcc("detected", features, "12.4"), "12.4");
}

#[test]
fn pulls_in_at_most_31_crates() {
    let consumer = from_git("counted", "chevrons");
    let tree = consumer.cargo(&[
        "tree",
        "--edges=normal,build",
        "--prefix=none",
        "--no-dedupe",
    ]);
    let crates: BTreeSet<_> = tree.lines().skip(1).collect();
    assert!(
        (PUBLISHED.len()..=31).contains(&crates.len()),
        "{crates:#?}"
    );
}

#[test]
fn runs_from_the_output_of_cargo_package() {
    let output = scratch().join("packaged");
    let mut package = cargo(&["package", "--no-verify", "--allow-dirty", "--target-dir"]);
    succeed(
        package
            .arg(&output)
            .args(PUBLISHED.map(|name| format!("-p{name}"))),
    );

    let version = stdout(&mut cargo(&["pkgid", "chevrons"]));
    let version = version.trim().rsplit(['@', '#']).next().unwrap();
    let patches = PUBLISHED.map(|name| format!("{name}.path = \"{name}-{version}\"\n"));
    let dependency = format!(
        "chevrons = {version:?}\n[patch.crates-io]\n{}",
        patches.concat()
    );
    let consumer = Consumer::new("packaged", "chevrons", &dependency);
    for name in PUBLISHED {
        let archive = output.join(format!("package/{name}-{version}.crate"));
        // The archive's dates never change, so with them cargo would keep a stale build.
        succeed(
            Command::new("tar")
                .arg("-xmf")
                .arg(archive)
                .current_dir(consumer.folder()),
        );
        for licence in ["LICENSE-MIT", "LICENSE-APACHE"] {
            let shipped = consumer
                .folder()
                .join(format!("{name}-{version}/{licence}"));
            assert_eq!(
                fs::read(shipped).unwrap(),
                fs::read(root().join(licence)).unwrap()
            );
        }
    }
    consumer.assert_runs();
}
