//! What only a caller on the world's own machine may do: operations that name files, and the owner's
//! upkeep. No server offers them.

mod batch;
mod history;
mod loading;
mod upkeep;

use lifeworld::Error;

use super::{Call, Operation};

/// The servers' table, with the local rows added or put in the place of their namesakes.
pub fn local_table() -> Vec<Operation> {
    let groups =
        [loading::operations(), upkeep::operations(), history::operations(), batch::operations()];
    let (mut table, local) = (super::table(), Vec::from_iter(groups.into_iter().flatten()));
    table.retain(|served| local.iter().all(|it| it.name != served.name));
    table.extend(local);
    table
}

/// For work on folders, which no world guards. `action` completes "only the owner may …".
fn require_owner(call: &Call, action: &str) -> lifeworld::Result<()> {
    match call.world.role() {
        "owner" => Ok(()),
        role => Err(Error::denied(format!(
            "only the owner may {action}, and this is the role {role:?}"
        ))),
    }
}
