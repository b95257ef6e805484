//! The text model for `similar`: from the folder that `LIFEWORLD_MODEL` names, else from the hub.

use std::cell::OnceCell;
use std::path::PathBuf;

use hf_hub::{HFClientSync, split_id};
use lifeworld::{MiniLm, TextModel};

const REPOSITORY: &str = "sentence-transformers/all-MiniLM-L6-v2";

/// Nothing is fetched or loaded until there is text to embed.
#[derive(Default)]
pub struct LazyModel {
    folder: Option<MiniLm>,
    fetched: OnceCell<MiniLm>,
}

impl LazyModel {
    pub fn from_environment() -> Self {
        Self { folder: std::env::var_os("LIFEWORLD_MODEL").map(MiniLm::new), ..Self::default() }
    }
}

impl TextModel for LazyModel {
    fn name(&self) -> &str {
        self.folder.as_ref().map_or(REPOSITORY, MiniLm::name)
    }

    fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, String> {
        if let Some(model) = self.folder.as_ref().or(self.fetched.get()) {
            return model.embed(texts);
        }
        let folder =
            fetch().map_err(|cause| format!("{cause}; or set LIFEWORLD_MODEL to its folder"))?;
        self.fetched.get_or_init(|| MiniLm::new(folder)).embed(texts)
    }
}

/// The model's folder in the hub's cache. Nothing is sent if all its files are there.
fn fetch() -> Result<PathBuf, Box<dyn std::error::Error>> {
    let (owner, name) = split_id(REPOSITORY);
    let repository = HFClientSync::new()?.model(owner, name);
    let files = |offline| {
        let get = |file| repository.download_file().filename(file).local_files_only(offline).send();
        MiniLm::FILES.into_iter().map(get).collect::<Result<Vec<_>, _>>()
    };
    let mut files = match files(true) {
        Ok(cached) => cached,
        Err(_) => {
            check_proxies(|name| Some(std::env::var_os(name)?.to_string_lossy().into_owned()))?;
            crate::output::notice("note", &format!("downloading {REPOSITORY}"));
            files(false)?
        }
    };
    let mut folder = files.swap_remove(0);
    folder.pop();
    Ok(folder)
}

/// The hub's client follows the proxy variables, but goes direct past one that it cannot read. Of the
/// two spellings of a variable it reads only the first that is set, even to nothing.
fn check_proxies(variable: impl Fn(&str) -> Option<String>) -> Result<(), String> {
    let is_usable = |value: &str| {
        let schemes = ["http", "https", "socks4", "socks4a", "socks5", "socks5h"];
        let url = value.parse::<hyper::Uri>().ok().filter(|it| it.authority().is_some());
        url.is_some_and(|it| it.scheme_str().is_none_or(|it| schemes.contains(&it)))
    };
    for names in
        [["HTTPS_PROXY", "https_proxy"], ["HTTP_PROXY", "http_proxy"], ["ALL_PROXY", "all_proxy"]]
    {
        let set = Vec::from_iter(names.iter().filter_map(|name| Some((name, variable(name)?))));
        if set.iter().any(|it| !it.1.is_empty()) && !is_usable(&set[0].1) {
            // The value may hold a password.
            return Err(format!("{} names no HTTP or SOCKS proxy, so nothing was sent", set[0].0));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proxy_that_would_be_passed_over_stops_the_download() {
        let check = |set: &[(&str, &str)]| {
            check_proxies(|name| set.iter().find(|it| it.0 == name).map(|it| it.1.to_owned()))
        };
        assert_eq!(
            check(&[("all_proxy", "socks5h://p.test"), ("https_proxy", "p.test:3128")]),
            Ok(())
        );
        assert_eq!(check(&[("HTTPS_PROXY", "")]), Ok(()));
        assert!(check(&[("HTTPS_PROXY", ""), ("https_proxy", "p.test:3128")]).is_err());
        let refusal = check(&[("https_proxy", "ftp://me:hunter2@p.test")]).unwrap_err();
        assert!(refusal.starts_with("https_proxy") && !refusal.contains("hunter2"), "{refusal}");
    }
}
