//! The text model for `similar`: from the folder that `LIFEWORLD_MODEL` names, else from the hub.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use lifeworld::{MiniLm, TextModel};
use ureq::tls::{RootCerts, TlsConfig};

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

/// Downloads what the user's cache lacks.
fn fetch() -> Result<PathBuf, String> {
    let cache = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let cache = cache.or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let folder =
        cache.ok_or("there is no home folder to keep it in")?.join("lifeworld").join(REPOSITORY);
    let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".to_owned());
    for file in MiniLm::FILES.into_iter().filter(|file| !folder.join(file).exists()) {
        let url = format!("{}/{REPOSITORY}/resolve/main/{file}", hub.trim_end_matches('/'));
        crate::output::notice("note", &format!("downloading {url}"));
        download(&url, &folder, file).map_err(|cause| format!("{url}: {cause}"))?;
    }
    Ok(folder)
}

/// The file gets its name only when it is whole.
fn download(url: &str, folder: &Path, file: &str) -> Result<(), Box<dyn std::error::Error>> {
    // This fails only if there is a provider already.
    #[allow(deprecated, reason = "ring builds in seconds, and the download is public")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let config = ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_global(Some(Duration::from_secs(1800)));
    let mut body = config.build().new_agent().get(url).call()?.into_body().into_reader();
    std::fs::create_dir_all(folder)?;
    let mut partial = tempfile::NamedTempFile::new_in(folder)?;
    std::io::copy(&mut body, &mut partial)?;
    partial.persist(folder.join(file))?;
    Ok(())
}
