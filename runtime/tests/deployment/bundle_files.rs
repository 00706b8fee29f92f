//! A bundle's file, whole and damaged.

use crate::support::*;
use chevrons::prelude::*;
use chevrons::{Bundle, ErrorKind};
use std::fs;

/// `released` as it once was, for `sm_80` and `compute_90`. It must never be made again.
const FORMAT_1: &[u8] = include_bytes!("format_1.bundle");

#[kernel]
fn released(out: SliceMut<u32>) {
    out[0] = 2;
}

#[test]
fn a_bundle_of_format_1_still_opens() {
    let bundle = Bundle::from_bytes(FORMAT_1).unwrap();
    assert_eq!(bundle.architectures(), ["sm_80", "compute_90"]);
    let parts = ["is stale", "`deployment::bundle_files::released`"];
    assert_error(
        bundle.check([kernel_of!(released)]),
        ErrorKind::Bundle,
        &parts,
    );
}

#[test]
fn a_damaged_file_is_named_with_its_fault() {
    let folder = Scratch::new();
    let path = folder.join("é b.bundle");
    let changed = |at: usize, to: &[u8]| [&FORMAT_1[..at], to, &FORMAT_1[at + to.len()..]].concat();
    for (bytes, fault) in [
        (vec![], "cut short, at 0 bytes"),
        (FORMAT_1[..20].to_vec(), "cut short, at 20 bytes"),
        (FORMAT_1[..1000].to_vec(), "cut short, at 1000 of"),
        (changed(24, &[0xff; 8]), "cut short"),
        (changed(24, &[0; 8]), "says that it has 0"),
        ([FORMAT_1, b"\n"].concat(), "damaged"),
        (changed(1000, b"damage"), "checksum"),
        (changed(16, &[0]), "no format is numbered 0"),
        (changed(16, &[2]), "checksum"),
        (changed(16, &[3]), "it has format 3"),
        (b"\x7fELF".repeat(100), "some other kind of file"),
    ] {
        fs::write(&path, &bytes).unwrap();
        assert_error(
            Bundle::open(&path),
            ErrorKind::Bundle,
            &["é b.bundle", fault],
        );
        assert_error(
            Bundle::from_bytes(bytes),
            ErrorKind::Bundle,
            &["in memory", fault],
        );
    }
    let absent = Bundle::open(folder.join("absent"));
    assert_error(absent, ErrorKind::Bundle, &["absent", "cannot be read"]);
    assert_error(Bundle::open(&*folder), ErrorKind::Bundle, &["not a file"]);
}

/// The file is sparse, and reading it would take a terabyte.
#[test]
#[cfg(unix)]
fn an_oversized_file_is_refused_unread() {
    let folder = Scratch::new();
    let (path, len) = (folder.join("huge"), 1u64 << 40);
    fs::write(&path, [&FORMAT_1[..24], &len.to_le_bytes()].concat()).unwrap();
    let file = fs::File::options().write(true).open(&path).unwrap();
    file.set_len(len).unwrap();
    assert_error(
        Bundle::open(path),
        ErrorKind::Bundle,
        &["the limit is 1073741824"],
    );
}

#[test]
fn saving_replaces_a_file_or_leaves_nothing_behind() {
    let (folder, bundle) = (Scratch::new(), Bundle::from_bytes(FORMAT_1).unwrap());
    let (file, taken) = (folder.join("file"), folder.join("folder"));
    fs::write(&file, "old").unwrap();
    bundle.save(&file).unwrap();
    assert!(fs::read(&file).unwrap() == FORMAT_1);
    fs::create_dir(&taken).unwrap();
    assert_error(
        bundle.save(&taken),
        ErrorKind::Bundle,
        &["cannot write", "folder"],
    );
    assert_eq!(crate::kernels::files_under(&folder), [file]);
}

#[test]
fn a_saved_bundle_replaces_its_file_and_has_ordinary_permissions() {
    let folder = Scratch::new();
    let (path, plain) = (folder.join("kernels.bundle"), folder.join("plain"));
    fs::write(&path, "earlier").unwrap();
    fs::write(&plain, "").unwrap();
    Bundle::from_bytes(FORMAT_1).unwrap().save(&path).unwrap();
    assert_eq!(fs::read(&path).unwrap(), FORMAT_1);
    let permissions = |path| fs::metadata(path).unwrap().permissions();
    assert_eq!(permissions(&path), permissions(&plain));
    assert_eq!(fs::read_dir(&*folder).unwrap().count(), 2);
}
