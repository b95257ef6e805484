//! Operators: relations computed from whole relations, where rules would be quadratic.

use crate::program::RelationId;

#[derive(Clone, Debug)]
pub struct Operator {
    pub inputs: Vec<RelationId>,
}
