//! Downloads from Hugging Face, into the cache that its own clients use.

mod client;
mod download;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use ureq::Proxy;

use crate::Result;
use client::Client;

/// A Hugging Face server, and the cache of its files.
pub struct Hub {
    client: Client,
    cache: PathBuf,
    offline: bool,
}

impl Hub {
    /// Follows the process's `HF_` and proxy variables.
    ///
    /// The cache is `HF_HUB_CACHE`, or else `hub` in `HF_HOME`, which defaults to `~/.cache/huggingface`.
    /// `HF_ENDPOINT` names a mirror. `HF_TOKEN`, or else the file `token` in `HF_HOME`, opens private and
    /// gated models. `HF_HUB_OFFLINE=1` forbids downloads, and `HF_HUB_DOWNLOAD_TIMEOUT` is how many seconds
    /// the server may be silent, 30 by default.
    pub fn from_environment() -> Result<Self> {
        Self::new(&|name| env::var(name).ok(), Proxy::try_from_env())
    }

    /// Takes the `HF_` variables from `variable`, and uses no proxy.
    pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        Self::new(&variable, None)
    }

    fn new(variable: &dyn Fn(&str) -> Option<String>, proxy: Option<Proxy>) -> Result<Self> {
        let variable = |name| variable(name).and_then(|value| unless_blank(&value));
        let folder = |name| variable(name).and_then(|path| expand_home(&path));
        let home = folder("HF_HOME").or_else(|| {
            let caches = folder("XDG_CACHE_HOME").or_else(|| expand_home("~/.cache"))?;
            Some(caches.join("huggingface"))
        });
        let home = home.ok_or("there is no home folder for downloads: set HF_HOME")?;
        let token = variable("HF_TOKEN")
            .or_else(|| unless_blank(&fs::read_to_string(home.join("token")).ok()?));
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        let patience = match variable("HF_HUB_DOWNLOAD_TIMEOUT") {
            None => 30,
            Some(text) => text.parse::<u32>().map_err(|_| {
                format!("HF_HUB_DOWNLOAD_TIMEOUT is {text:?}, and should be whole seconds")
            })?,
        };
        let is_on = |value: String| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase());
        Ok(Self {
            client: Client::new(
                &endpoint,
                token,
                proxy,
                Duration::from_secs(patience.into()),
            )?,
            cache: folder("HF_HUB_CACHE").unwrap_or_else(|| home.join("hub")),
            offline: variable("HF_HUB_OFFLINE").is_some_and(is_on),
        })
    }

    /// The path of a model's file in the cache, after downloading it if it is not there.
    ///
    /// The first download records the commit of `main`, and the model's other files come from that.
    pub fn file(&self, model: &str, name: &str, log: &mut dyn Write) -> Result<PathBuf> {
        if !is_model_id(model) {
            return Err(format!("`{model}` is not a Hugging Face name").into());
        }
        let folder = self
            .cache
            .join(format!("models--{}", model.replace('/', "--")));
        let main = folder.join("refs").join("main");
        let in_snapshot = |commit: &str| folder.join("snapshots").join(commit).join(name);
        let recorded = fs::read_to_string(&main)
            .ok()
            .filter(|text| is_commit(text));
        if let Some(path) = recorded
            .as_deref()
            .map(in_snapshot)
            .filter(|path| path.is_file())
        {
            return Ok(path);
        }
        if self.offline {
            let cache = self.cache.display();
            return Err(
                format!("HF_HUB_OFFLINE is set, and {cache} has no {name} of `{model}`").into(),
            );
        }
        let commit = match recorded {
            Some(commit) => commit,
            None => {
                let commit = self.client.commit_of_main(model)?;
                let written = fs::create_dir_all(folder.join("refs"))
                    .and_then(|()| fs::write(&main, &commit));
                written.map_err(|error| format!("cannot write {}: {error}", main.display()))?;
                commit
            }
        };
        let path = in_snapshot(&commit);
        download::save(|| self.client.get(model, &commit, name), &path, log)
            .map_err(|error| format!("cannot download {name} of `{model}`: {error}"))?;
        Ok(path)
    }
}

/// Whether `text` is `name` or `owner/name`, and so is safe in a URL and in a folder's name.
pub fn is_model_id(text: &str) -> bool {
    let is_name = |name: &str| {
        let allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        !name.is_empty() && !name.starts_with('.') && name.chars().all(allowed)
    };
    text.splitn(2, '/').all(is_name)
}

fn is_commit(text: &str) -> bool {
    text.len() == 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn unless_blank(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn expand_home(path: &str) -> Option<PathBuf> {
    match Path::new(path).strip_prefix("~") {
        Ok(rest) => Some(env::home_dir()?.join(rest)),
        Err(_) => Some(path.into()),
    }
}
