/* Answers the parent's requests. */
#ifndef HARNESS_WORKER_SERVE_H
#define HARNESS_WORKER_SERVE_H

#include "harness/worker/subject.h"

subject *serve_begin(const assignment *task);
void serve_end(subject *self);

/* Answers one request, in self->answer. */
void serve_request(subject *self, const request *asked, const text_list *texts);

/* The whole life of a worker process. False if no parent is there to serve. */
bool serve_parent(void);

#endif
