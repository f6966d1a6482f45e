package plan

import "github.com/weighbridge/weighbridge/measure/weight"

// Locate gives the blocks of each file that is cut their real offsets, bytes and records. It asks cut for a file's n
// blocks, and leaves the even shares if that has none.
func (s *Schedule) Locate(cut func(path string, n int) ([]weight.Segment, error)) error {
	blocksOf := map[string][]weight.Segment{}
	tasks := make([]Task, len(s.Tasks)) // The two schedules of a plan may share theirs.
	for i, task := range s.Tasks {
		blocks, isKnown := blocksOf[task.Path]
		if !isKnown && task.Blocks > 1 && !task.Estimated {
			var err error
			blocks, err = cut(task.Path, task.Blocks)
			if err != nil {
				return err
			}
			blocksOf[task.Path] = blocks
		}
		if len(blocks) == task.Blocks {
			block := blocks[task.Block-1]
			task.Offset, task.UnpackedBytes, task.Records = &block.Offset, block.Bytes, block.Records
		}
		tasks[i] = task
	}
	s.Tasks = tasks
	return nil
}
