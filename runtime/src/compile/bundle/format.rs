//! A bundle's file. Every later release has to read each format that was ever written.
//!
//! The body is a list of architectures, each with the version of its compiler, and then a list of
//! entries. An entry has a label, a key, the headers that were on disk, and the compiler's output.
//! Format 1 ends there. Format 2 goes on with a list of the launches that have variants.

use crate::compile::cache::{Headers, digest_of_file};
use crate::compile::nvrtc::{Architecture, Output, Request, Version};
use crate::compile::storage::{Digest, Envelope, Reader, Writer};
use std::ops::Range;

pub(super) const ENVELOPE: Envelope = Envelope {
    magic: b"chevrons bundle\0",
    version: 2,
    limit: 1 << 30,
};

/// An architecture, and the version of NVRTC that compiled for it.
pub(super) type Flavour = (Architecture, Version);

/// One request, compiled for one architecture.
pub(super) struct Entry<Code> {
    pub label: String,
    pub key: Digest,
    /// The headers that were read from outside the toolkit, by path.
    headers: Vec<(String, Digest)>,
    pub flavour: Flavour,
    pub code: Code,
}

/// A launch that a variant was made for. The variant's guard is not kept: a program specialises its
/// kernel on the launch again, and so gets a guard and a source that are sure to belong together.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BundledLaunch {
    /// The [`key`] of the kernel's general version.
    pub kernel: Digest,
    /// As the host layer writes them.
    pub numbers: String,
}

/// A file's contents, with each entry's code left where it is.
pub(super) struct Index {
    pub flavours: Vec<Flavour>,
    pub entries: Vec<Entry<Range<usize>>>,
    pub launches: Vec<BundledLaunch>,
}

impl Entry<Output> {
    pub fn new(request: &Request, output: Output) -> Self {
        let files = Headers::of(request).files.into_iter();
        Entry {
            label: request.label.clone(),
            key: key(request),
            headers: Vec::from_iter(files.map(|(path, text)| (path.display().to_string(), text))),
            flavour: (output.architecture, output.compiler),
            code: output,
        }
    }
}

impl<Code> Entry<Code> {
    /// A header that this machine has, with other contents.
    pub fn changed_header(&self) -> Option<&str> {
        let differs = |(path, then): &&(String, Digest)| {
            digest_of_file(path.as_ref()).is_some_and(|now| now != *then)
        };
        Some(&self.headers.iter().find(differs)?.0)
    }
}

/// Names what a request computes. Line directives are left out where they can only reach a
/// profiler, so that code which has moved, or was built in another folder, keeps its key.
pub(crate) fn key(request: &Request) -> Digest {
    let source = &request.source;
    let lines_matter = ["__LINE__", "__FILE__", "R\"", "\\\n#line "]
        .iter()
        .any(|word| source.contains(word));
    let lines = source.split_inclusive('\n');
    let kept = lines.filter(|line| lines_matter || !line.starts_with("#line "));
    let mut key = Writer::default();
    key.bytes(kept.collect::<String>());
    key.texts(&request.options);
    request.write_rest(&mut key);
    key.finish()
}

pub(super) fn write(
    flavours: &[Flavour],
    entries: &[Entry<Output>],
    launches: &[BundledLaunch],
) -> Vec<u8> {
    let mut body = Writer::default();
    body.list(flavours, |body, (architecture, compiler)| {
        body.bytes(architecture.to_string());
        body.version(*compiler);
    });
    body.list(entries, |body, entry| {
        body.bytes(&entry.label);
        body.digest(entry.key);
        body.list(&entry.headers, |body, (path, text)| {
            body.bytes(path);
            body.digest(*text);
        });
        body.output(&entry.code);
    });
    body.list(launches, |body, launch| {
        body.digest(launch.kernel);
        body.bytes(&launch.numbers);
    });
    ENVELOPE.seal(&body.0)
}

pub(super) fn read(file: &[u8]) -> Result<Index, String> {
    let index = index(file, Reader(ENVELOPE.open(file)?));
    index.ok_or_else(|| "it is damaged: its contents do not follow the format".into())
}

fn index(file: &[u8], mut body: Reader) -> Option<Index> {
    let offset = |body: &Reader| body.0.as_ptr().addr() - file.as_ptr().addr();
    let flavours = body.list(|body| Some((body.architecture()?, body.version()?)))?;
    let entries = body.list(|body| {
        let (label, key) = (body.text()?.into(), body.digest()?);
        let headers = body.list(|body| Some((body.text()?.into(), body.digest()?)))?;
        let start = offset(body);
        let output = body.output()?;
        Some(Entry {
            label,
            key,
            headers,
            flavour: (output.architecture, output.compiler),
            code: start..offset(body),
        })
    })?;
    let launches = match ENVELOPE.version_of(file)? {
        1 => Vec::new(),
        _ => body.list(|body| {
            let (kernel, numbers) = (body.digest()?, body.text()?.into());
            Some(BundledLaunch { kernel, numbers })
        })?,
    };
    body.end(Index {
        flavours,
        entries,
        launches,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Compiled;
    use crate::compile::storage::damage::{damage, noise};

    fn request(source: &str) -> Request {
        Request {
            source: source.into(),
            headers: vec![("a.h".into(), "int a;".into())],
            options: vec!["-DN=4".into()],
            name_expressions: vec!["k<int>".into()],
            ..Request::default()
        }
    }

    #[test]
    fn a_key_is_the_same_in_every_release_and_wherever_the_code_stands() {
        let plain = key(&request("int x;\n"));
        assert_eq!(plain.to_string(), "823f0840df887df5b09120c40f0303c5");
        assert_eq!(key(&request("#line 7 \"b.rs\"\nint x;\n")), plain);
        let at = |line| key(&request(&format!("#line {line}\nint x = __LINE__;\n")));
        assert_ne!(at(1), at(2));
    }

    /// The checksum is made to fit, so that the damage reaches the parser.
    #[test]
    fn any_body_is_refused_or_can_be_used() {
        let (mut random, mut refused) = (fastrand::Rng::with_seed(3), 0);
        for _ in 0..1000 {
            let output = Output {
                compiled: Compiled {
                    ptx: "é".repeat(random.usize(..9)),
                    cubin: noise(&mut random, 20),
                },
                lowered_names: vec!["_Z1k".into(); random.usize(..3)],
                architecture: ["sm_90a", "compute_75"][random.usize(..2)].parse().unwrap(),
                compiler: Version(12, random.u32(..10)),
                bundle: None,
            };
            let entries = [0, 1].map(|_| Entry::new(&request(""), output.clone()));
            let launches = [BundledLaunch {
                kernel: entries[0].key,
                numbers: "grid=1,1,1".into(),
            }];
            let file = write(&[entries[0].flavour], &entries, &launches);
            assert_eq!(read(&file).unwrap().launches, launches);
            let code = read(&file).unwrap().entries[1].code.clone();
            let again = Reader(&file[code]).output().unwrap();
            assert_eq!(again.compiled.cubin, output.compiled.cubin);
            assert_eq!(format!("{again:?}"), format!("{output:?}"));

            let damaged = ENVELOPE.seal(&damage(&mut random, ENVELOPE.open(&file).unwrap()));
            let Ok(index) = read(&damaged) else {
                refused += 1;
                continue;
            };
            for entry in index.entries {
                assert!(Reader(&damaged[entry.code]).output().is_some());
            }
        }
        assert!((500..1000).contains(&refused), "{refused}");
    }
}
