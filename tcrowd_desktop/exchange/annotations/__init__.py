"""The formats that models for spans and boxes are trained on: CoNLL, JSON Lines, COCO, YOLO and CVAT's XML."""
