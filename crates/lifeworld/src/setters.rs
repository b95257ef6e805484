//! Chained setters for requests, whose fields other crates cannot list in a literal.

/// `setters!(Query { on: bool; some name: String })` sets `on` to a value and `name` to `Some` of one.
macro_rules! setters {
    ($request:ident { $($field:ident: $ty:ty),* $(; some $($optional:ident: $inner:ty),+)? }) => {
        impl $request {
            $(
                #[doc = concat!("Sets the field `", stringify!($field), "`.")]
                #[must_use]
                pub fn $field(mut self, value: impl Into<$ty>) -> Self {
                    self.$field = value.into();
                    self
                }
            )*
            $($(
                #[doc = concat!("Sets the field `", stringify!($optional), "`.")]
                #[must_use]
                pub fn $optional(mut self, value: impl Into<$inner>) -> Self {
                    self.$optional = Some(value.into());
                    self
                }
            )+)?
        }
    };
}
