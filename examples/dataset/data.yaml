train: images/train
val: images/val
names: [bicycle, tree]
