//! Tokens: reading them, making one, and finding what a secret grants.

use std::collections::HashMap;
use std::fs::{self, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use lifeworld_core::Name;
use lifeworld_formats::{Input, Problem};
use subtle::ConstantTimeEq;

use crate::context::Result;

const SHORTEST: usize = 16;

/// All that a token carries. No request can name another world or role.
pub struct Grant {
    /// None where there is only one.
    pub world: Option<Name>,
    /// None for the server's own.
    pub role: Option<Name>,
}

#[derive(Default)]
pub struct Tokens {
    grants: Vec<Grant>,
    /// By a keyed hash of the secret, so that the time of a search tells nothing of any secret.
    secrets: HashMap<u64, (String, usize)>,
    hasher: RandomState,
}

impl Tokens {
    pub fn grants(&self) -> &[Grant] {
        &self.grants
    }

    /// Its place among the [grants](Self::grants).
    pub fn find(&self, secret: &str) -> Option<usize> {
        let (known, place) = self.secrets.get(&self.hasher.hash_one(secret))?;
        bool::from(known.as_bytes().ct_eq(secret.as_bytes())).then_some(*place)
    }

    pub fn add(&mut self, secret: &str, grant: Grant) -> std::result::Result<(), String> {
        if secret.len() < SHORTEST || !secret.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(format!(
                "a token is at least {SHORTEST} ASCII characters with no space; \
                 `openssl rand -hex 32` makes one"
            ));
        }
        let entry = (secret.to_owned(), self.grants.len());
        if self.secrets.insert(self.hasher.hash_one(secret), entry).is_some() {
            return Err("this token was given already, and can stand on only one line".to_owned());
        }
        self.grants.push(grant);
        Ok(())
    }

    /// Its errors quote nothing of the file, since any word of it may be a secret.
    pub fn read(&mut self, path: &Path, with_worlds: bool) -> std::result::Result<(), Problem> {
        let (input, before, mut spellings) =
            (Input::open(path)?, self.grants.len(), HashMap::new());
        for (number, line) in (1..).zip(input.text(None)?.lines().map(str::trim)) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let added = read_line(line, with_worlds).and_then(|(secret, grant)| {
                // Where file names ignore case, they would be one file.
                if let Some(world) = &grant.world
                    && spellings.entry(world.to_lowercase()).or_insert(world.clone()) != world
                {
                    return Err("its world differs only in case from an earlier one".to_owned());
                }
                self.add(secret, grant)
            });
            added.map_err(|cause| Problem::new(input.name(), cause).on_line(number))?;
        }
        (self.grants.len() > before)
            .then_some(())
            .ok_or_else(|| Problem::new(input.name(), "it has no token"))
    }
}

/// From the right, since a world's name may have spaces.
fn read_line(line: &str, with_worlds: bool) -> std::result::Result<(&str, Grant), String> {
    fn last_word(text: &str) -> (&str, &str) {
        let (rest, word) = text.rsplit_once(char::is_whitespace).unwrap_or(("", text));
        (rest.trim_end(), word)
    }
    let (rest, secret) = last_word(line);
    let (world, role) = last_word(rest);
    if role.is_empty() || world.is_empty() == with_worlds {
        return Err(match with_worlds {
            true => "with --worlds, a line is a world, a role and a token, with spaces between",
            false => "a line is a role, a space and a token",
        }
        .to_owned());
    }
    let name = |what, text| Name::new(text).map_err(|cause| format!("the {what}: {cause}"));
    let world = with_worlds.then(|| name("world", world)).transpose()?;
    Ok((secret, Grant { world, role: Some(name("role", role)?) }))
}

/// The file beside a world with its token for `role`, and that token. It is made on first use. Each
/// role has its own, so that one which was handed to an agent never becomes the owner's.
pub fn own(world: &Path, role: &str) -> Result<(PathBuf, String)> {
    let escaped = |byte: u8| match byte {
        b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let mut path = world.components().as_path().as_os_str().to_owned();
    path.push(format!("-{}.token", String::from_iter(role.bytes().map(escaped))));
    let path = PathBuf::from(path);
    let failed = |cause: &dyn std::fmt::Display| {
        format!("{}: {cause}; or give --tokens FILE, or set LIFEWORLD_TOKEN", path.display())
    };

    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(&path) {
        Ok(mut file) => {
            let mut random = [0; 32];
            getrandom::fill(&mut random).map_err(|cause| failed(&cause))?;
            let secret = String::from_iter(random.map(|byte| format!("{byte:02x}")));
            writeln!(file, "{secret}").map_err(|cause| failed(&cause))?;
        }
        Err(cause) if cause.kind() != ErrorKind::AlreadyExists => Err(failed(&cause))?,
        Err(_) if is_exposed(&path) => {
            Err(failed(&"other users have access to it, so delete it to get a new token"))?;
        }
        Err(_) => {}
    }
    let secret = fs::read_to_string(&path).map_err(|cause| failed(&cause))?;
    Ok((path, secret.trim().to_owned()))
}

#[cfg(unix)]
pub fn is_exposed(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    path.metadata().is_ok_and(|metadata| metadata.mode() & 0o066 != 0)
}

#[cfg(not(unix))]
pub fn is_exposed(_: &Path) -> bool {
    false
}
