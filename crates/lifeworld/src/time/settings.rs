//! The settings that shape a measurement, and so are read before any rule judges it.

use easy_ext::ext;
use lifeworld_kernel::view::View;
use lifeworld_rules::setting_default;

use crate::Result;

#[ext(SettingsView)]
pub(crate) impl View<'_> {
    /// How many readings before a value it is compared with.
    fn usual_window(&self) -> Result<usize> {
        Ok(value(self, "usual_window")? as usize)
    }

    /// How soon one habit must start after another to be paired with it.
    fn group_minutes(&self) -> Result<f64> {
        value(self, "group_minutes")
    }
}

fn value(view: &View, name: &str) -> Result<f64> {
    match view.setup.ontology.settings.get(name).and_then(|it| it.value) {
        Some(chosen) => Ok(chosen),
        None => Ok(setting_default(view.setup.pack()?.program(), name)?),
    }
}
