# A small window in the screen's corner, from which the files named as arguments can be dragged.
package require tkdnd
wm title . Dragged
wm geometry . 40x40+0+0
tkdnd::drag_source register . DND_Files
bind . <<DragInitCmd>> {list copy DND_Files $argv}
bind . <<DragEndCmd>> {after 1000 exit}
