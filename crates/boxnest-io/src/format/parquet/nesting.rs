//! The lists on the way to each column of a file.

use parquet::basic::Repetition;
use parquet::schema::types::SchemaDescriptor;

/// The levels of a path that only spell a list.
pub const WRAPPERS: [&str; 5] = ["list", "element", "item", "array", "bag"];

#[derive(Clone, PartialEq)]
pub struct List {
    /// The parts of a column's path that lead to it.
    way: Vec<String>,
    /// The definition level from which on it has an item, and is not empty or missing.
    item_level: i16,
}

/// A column, and the lists that it lies in.
pub struct Nested {
    pub name: String,
    /// The outermost is first.
    lists: Vec<List>,
}

impl Nested {
    pub fn of(schema: &SchemaDescriptor, number: usize, name: &str) -> Self {
        let column = schema.column(number);
        let parts = column.path().parts();
        let mut lists = Vec::new();
        let mut node = schema.root_schema();
        let mut item_level = 0;
        for (nth, part) in parts.iter().enumerate() {
            let Some(field) = node.get_fields().iter().find(|it| it.name() == part) else { break };
            node = field;
            let repetition = node.get_basic_info().repetition();
            item_level += i16::from(repetition != Repetition::REQUIRED);
            if repetition == Repetition::REPEATED {
                lists.push(List { way: parts[..=nth].into(), item_level });
            }
        }
        Self { name: name.into(), lists }
    }

    /// How many lists deep it lies.
    pub fn depth(&self) -> usize {
        self.lists.len()
    }

    /// How many of its lists, from the outermost on, the other lies in too.
    pub fn shared_depth(&self, other: &Self) -> usize {
        self.lists.iter().zip(&other.lists).take_while(|(own, other)| own == other).count()
    }

    /// The item level of each of its first lists.
    pub fn item_levels(&self, depth: usize) -> Vec<i16> {
        self.lists.iter().take(depth).map(|list| list.item_level).collect()
    }

    /// Its name within an item of its first so many lists: `words.bbox` for `lines.words.bbox`.
    pub fn name_within(&self, depth: usize) -> &str {
        let Some(list) = self.lists[..depth].last() else { return &self.name };
        let is_named = |(nth, part): &(usize, &String)| *nth == 0 || !WRAPPERS.contains(&&part[..]);
        let scope = list.way.iter().enumerate().filter(is_named).map(|(_, part)| part.len() + 1);
        let last_name = self.name.rsplit('.').next();
        self.name.get(scope.sum()..).or(last_name).unwrap_or_default()
    }

    /// Its name as the boxes of a list at this depth see it: `bbox` for `objects.bbox`.
    pub fn short_name(&self, depth: usize) -> &str {
        let name = self.name_within(depth - 1);
        name.split_once('.').map_or(name, |(_, within)| within)
    }

    /// What comes before that name. The columns of one list of boxes all have the same.
    pub fn field(&self, depth: usize) -> &str {
        self.name[..self.name.len() - self.short_name(depth).len()].trim_end_matches('.')
    }
}
