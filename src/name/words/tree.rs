//! A prefix tree, in which texts share their beginnings.

use super::WordListError;

pub(super) const ROOT: u32 = 0;

pub(super) struct Tree<T> {
    nodes: Vec<Node<T>>,
}

struct Node<T> {
    /// Has the [`bit`] of each child's character, so that most other characters are rejected without a search.
    bits: u128,
    /// In order of character.
    children: Vec<(char, u32)>,
    /// What ends here.
    ends: Vec<T>,
}

impl<T> Node<T> {
    const EMPTY: Self = Self { bits: 0, children: Vec::new(), ends: Vec::new() };
}

/// Each ASCII character has its own bit. All other characters share the bits of the ASCII controls, which no word uses.
fn bit(character: char) -> u128 {
    1 << (u32::from(character) % if character.is_ascii() { 128 } else { 32 })
}

impl<T> Tree<T> {
    pub(super) fn new() -> Self {
        Self { nodes: vec![Node::EMPTY] }
    }

    pub(super) fn insert(&mut self, text: &str, value: T) -> Result<(), WordListError> {
        let mut at = ROOT;
        for character in text.chars() {
            let next = u32::try_from(self.nodes.len()).map_err(|_| WordListError::TooLarge)?;
            let node = &mut self.nodes[at as usize];
            node.bits |= bit(character);
            at = match node.children.binary_search_by_key(&character, |&(key, _)| key) {
                Ok(index) => node.children[index].1,
                Err(index) => {
                    node.children.insert(index, (character, next));
                    self.nodes.push(Node::EMPTY);
                    next
                }
            };
        }
        self.nodes[at as usize].ends.push(value);
        Ok(())
    }

    #[inline]
    pub(super) fn follow(&self, from: u32, text: impl IntoIterator<Item = char>) -> Option<u32> {
        text.into_iter().try_fold(from, |at, character| {
            let Node { bits, children, .. } = &self.nodes[at as usize];
            if bits & bit(character) == 0 {
                return None;
            }
            children
                .binary_search_by_key(&character, |&(key, _)| key)
                .ok()
                .map(|index| children[index].1)
        })
    }

    #[inline]
    pub(super) fn ends(&self, at: u32) -> &[T] {
        &self.nodes[at as usize].ends
    }
}
